import sys

from pagemill._cli import main

sys.exit(main())
