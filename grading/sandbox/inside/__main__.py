import sys

from .fork_server import serve

serve(sys.argv[1])
