"""The tokens of the suite's servers."""

import os

from garrison.server.net import player_tokens
from garrison.server.net.catalog import MAIN_WORLD

TOKEN, SECRET = "a-token-for-the-suite", "a-secret-that-is-long-enough-for-the-suite"
ADMIN = "a-token-for-the-admin"
SECRETS = {"GARRISON_TOKEN": TOKEN, "GARRISON_ADMIN_TOKEN": ADMIN, "GARRISON_PLAYER_SECRET": SECRET}
WITH_TOKENS = os.environ | SECRETS


def players_token(actor, seconds=600, world=MAIN_WORLD):
    return player_tokens.make(SECRET, actor, world, seconds)
