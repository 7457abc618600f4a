"""How a server joins NATS: its credentials, options and names."""

import base64
import hashlib
import json
import os

import pytest
from clusters import Cluster, names

from garrison.server.cluster.broker import as_token, from_token
from tools import certificate
from wire import garrison

SLOW_TO_ANSWER = """
import asyncio
from garrison.server.cluster.calls import Calls

async def reply(calls, message, reply=Calls._reply):
    await asyncio.sleep(1.5)
    await reply(calls, message)

Calls._reply = reply
"""


def _refused(cluster, *arguments):
    done = garrison("serve", "--port=0", "--name=x", f"--nats={cluster.url}", *arguments)
    assert done.returncode == 2 and "hunter2" not in done.stderr
    return done.stderr


def test_it_joins_with_a_password_and_certificates_on_both_sides(tmp_path):
    cert, key = certificate(tmp_path)
    guarded = "--user=garrison", "--pass=hunter2@/", "--tlsverify", f"--tlscacert={cert}"
    with Cluster(tmp_path, arguments=(*guarded, f"--tlscert={cert}", f"--tlskey={key}")) as cluster:
        tls = f"--nats-ca={cert}", f"--nats-cert={cert}", f"--nats-key={key}"
        address = f"127.0.0.1:{cluster.nodes[0].port}"
        cluster.url = f"tls://garrison:hunter2@{address}"
        assert "refused the credentials" in _refused(cluster, *tls)
        assert "cannot be trusted" in _refused(cluster)
        cluster.url = f"tls://garrison:hunter2%40%2F@{address}"
        cluster.server("a", "outpost", *tls, f"--tls-cert={cert}", f"--tls-key={key}")
        assert "sentry" in names(cluster.gateway(*tls, f"--ca={cert}"), "a")
        assert "hunter2" not in cluster.log_of("a") + cluster.log_of("gateway")


class _Keys:
    """An NKEY pair, and the JWTs that it signs, as NATS's tool `nsc` makes them."""

    def __init__(self, prefix):
        import nkeys

        self.seed = nkeys.encode_seed(os.urandom(32), prefix).decode()
        self._pair = nkeys.from_seed(bytearray(self.seed.encode()))
        self.public = self._pair.public_key.decode()

    def issue(self, subject, kind, **more):
        def encoded(data):
            return base64.urlsafe_b64encode(data).rstrip(b"=")

        claims = {"iss": self.public, "sub": subject.public, "iat": 1, "name": kind}
        claims |= {"jti": hashlib.sha1(subject.seed.encode()).hexdigest()}
        parts = (
            {"typ": "JWT", "alg": "ed25519-nkey"},
            claims | {"nats": {"type": kind, "version": 2} | more},
        )
        signed = b".".join(encoded(json.dumps(part).encode()) for part in parts)
        return f"{signed.decode()}.{encoded(self._pair.sign(signed)).decode()}"


def test_it_joins_with_a_credentials_file(tmp_path):
    nkeys = pytest.importorskip("nkeys")
    operator, user = _Keys(nkeys.PREFIX_BYTE_OPERATOR), _Keys(nkeys.PREFIX_BYTE_USER)
    system, account = (_Keys(nkeys.PREFIX_BYTE_ACCOUNT) for _ in range(2))
    free = dict.fromkeys(("subs", "data", "payload"), -1)
    limits = free | dict.fromkeys(
        ("conn", "disk_storage", "mem_storage", "streams", "consumer"), -1
    )
    accounts = {
        system.public: operator.issue(system, "account", limits=free),
        account.public: operator.issue(account, "account", limits=limits),
    }
    settings = {"operator": operator.issue(operator, "operator"), "system_account": system.public}
    settings |= {"resolver": "MEMORY", "resolver_preload": accounts}
    (tmp_path / "nats.conf").write_text(json.dumps(settings, indent=1))
    (creds := tmp_path / "user.creds").write_text(
        f"-----BEGIN NATS USER JWT-----\n{account.issue(user, 'user', **free)}\n"
        "------END NATS USER JWT------\n\n"
        f"-----BEGIN USER NKEY SEED-----\n{user.seed}\n------END USER NKEY SEED------\n"
    )
    with Cluster(tmp_path, arguments=("-c", tmp_path / "nats.conf")) as cluster:
        assert "refused the credentials" in _refused(cluster)
        assert "no user's JWT" in _refused(cluster, f"--nats-creds={tmp_path / 'nats.conf'}")
        cluster.server("a", "outpost", f"--nats-creds={creds}")
        assert "sentry" in names(cluster.gateway(f"--nats-creds={creds}"), "a")


def test_a_nats_without_jetstream_is_refused(tmp_path):
    with Cluster(tmp_path, arguments=("--jetstream=false",)) as cluster:
        assert "--jetstream" in _refused(cluster)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("serve", "--nats=127.0.0.1:1"), "--nats needs --name"),
        (("serve", "--nats=http://x", "--name=a"), "should be nats://host:port"),
        (("serve", "--name=../a"), "should be a name and not a path"),
        (("gateway", "127.0.0.1:1", "--nats=127.0.0.1:1"), "either ADDRESS or --nats"),
    ],
)
def test_bad_options_are_refused(arguments, words):
    done = garrison(*arguments, "--port=0")
    assert done.returncode == 2 and words in done.stderr


@pytest.mark.parametrize("name", ["main", "a.b", "é *>=41", "=", "A_b-9"])
def test_any_name_is_one_word_of_a_subject(name):
    assert from_token(as_token(name)) == name and not set(as_token(name)) & set(" .*>")


def test_a_server_that_is_slow_to_answer_keeps_its_name(tmp_path):
    (slow := tmp_path / "slow.py").write_text(SLOW_TO_ANSWER)
    with Cluster(tmp_path) as cluster:
        cluster.server("x", "outpost", f"--plugin={slow}", data=False)
        assert 'another server of the cluster is named "x"' in _refused(cluster)
