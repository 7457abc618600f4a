"""The `garrison` command."""

import atexit
import gc
import os
import sys

import click

from ...config import ScenarioError
from ..net.logs import configure_logs
from ..storage.store import StorageError
from ..world.plugins import PluginError
from .authoring import check, list_, new, schema
from .common import BAD_INPUT, FAILED, complain
from .keeping import backup, recover, restore
from .remote import loadtest, send, watch
from .running import bench, run, verify
from .serving import serve, view

INTERRUPTED = 130


@click.group(
    commands=[
        *(serve, run, watch, send, check, new, list_, schema, view, verify),
        *(backup, restore, recover, bench, loadtest),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="garrison")
def garrison() -> None:
    """Runs a game's NPCs.

    SCENARIO is a shipped name or a path, and ADDRESS is host:port. The exit status is 0 when done,
    1 when a check fails or the server cannot be reached, and 2 for bad input.
    """


def main() -> None:
    # What has been imported lasts as long as the process, and at its end all goes at once.
    # Searching either for garbage would take a quarter of a short command's time.
    gc.freeze()
    atexit.register(gc.freeze)
    # Loading a world makes many objects that last, too.
    gc.set_threshold(50_000, 5, 5)
    configure_logs()
    try:
        sys.exit(garrison.main(prog_name="garrison", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (ScenarioError, PluginError, StorageError) as error:
        complain(str(error), BAD_INPUT)
    except MemoryError as error:
        complain(f"out of memory: {error}", FAILED)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
