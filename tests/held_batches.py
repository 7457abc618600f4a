"""A plugin that stops a heavy batch between its parts, while there is a file named "hold"."""

import asyncio
from pathlib import Path
from types import SimpleNamespace

from garrison.server.net import admission


async def sleep(seconds):
    await asyncio.sleep(seconds)
    while Path("hold").exists():
        await asyncio.sleep(0.01)


admission.asyncio = SimpleNamespace(**vars(asyncio) | {"sleep": sleep})
