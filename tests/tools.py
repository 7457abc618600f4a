"""Finds the programs that some tests need, beyond Python and a C compiler."""

import os
import shutil
import subprocess

import pytest


def need(*names):
    """The path of the first of these programs on PATH. Without one, the test is skipped, but CI
    installs them all, so there it fails."""
    for name in names:
        if path := shutil.which(name):
            return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]} on PATH")


def certificate(folder):
    """The files of a certificate for 127.0.0.1 that is signed by itself, and of its key."""
    cert, key = folder / "cert.pem", folder / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    more = "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert
    subprocess.run([need("openssl"), *request.split(), *more], check=True, capture_output=True)
    return cert, key
