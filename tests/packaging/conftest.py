import sys
from pathlib import Path

# build/ holds scripts that import one another by bare name.
sys.path.append(str(Path(__file__).parents[2] / "build"))
