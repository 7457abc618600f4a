"""Players' tokens: JWTs that name one actor in one world, and expire."""

import math
import time
import warnings

import jwt

from ...config.loading.faults import quote
from ...native import Limit
from ...systems.core import CommandError

ALGORITHM = "HS256"
# The server logs its own warning of a short secret, once.
warnings.filterwarnings("ignore", module="jwt")


def is_name(actor: object) -> bool:
    if not isinstance(actor, str) or "\0" in actor:
        return False
    encoded = actor.encode(errors="replace")
    return 0 < len(encoded) < Limit.NAME_BYTES and encoded.decode() == actor


def make(secret: str, actor: str, world: str, seconds: float) -> str:
    return signed(secret, actor, world, time.time() + seconds)


def signed(secret: str, actor: str, world: str, expires: float) -> str:
    claims = {"actor": actor, "world": world, "exp": math.ceil(min(expires, 1e18))}
    return jwt.encode(claims, secret, ALGORITHM)


def read(secret: str, token: str, world: str) -> tuple[str, float]:
    """The actor, and when the token expires. Raises CommandError."""
    # A login service may add claims of its own, and its clock may run a little ahead.
    ignored = {f"verify_{claim}": False for claim in ("aud", "iat", "sub", "jti")}
    options = {"require": ["exp", "actor", "world"], **ignored}
    try:
        claims = jwt.decode(token, secret, [ALGORITHM], options)  # type: ignore[arg-type]
        expires = float(claims["exp"])
    except jwt.ExpiredSignatureError:
        fault = "has expired"
    except jwt.InvalidSignatureError:
        fault = "has been altered, or was signed with another secret"
    except jwt.InvalidAlgorithmError:
        fault = f"should be signed with {ALGORITHM}"
    except jwt.MissingRequiredClaimError as error:
        fault = f"has no claim {quote(error.claim)}"
    except jwt.ImmatureSignatureError:
        fault = "is not valid yet"
    except (jwt.PyJWTError, ValueError, TypeError, OverflowError):
        fault = "is missing or wrong"
    else:
        if claims["world"] != world:
            fault = f"is for another world, and this one is {quote(world)}"
        elif not is_name(claims["actor"]):
            fault = 'its claim "actor" should be an actor\'s name'
        else:
            return claims["actor"], expires
    raise CommandError(f"token: {fault}", "unauthorized")
