"""The daemon that commands start in the background."""

import sys

from pagemill._service.serving import serve
from pagemill_shared.errors import PagemillError
from pagemill_shared.settings import load_settings

if __name__ == "__main__":
    try:
        serve(load_settings(), "all", "127.0.0.1", 0, foreground=False)
    except PagemillError as error:
        sys.exit(error.message)
