"""Run every benchmark, one after another. Name some to run only those: everything.py nav swarm"""

import subprocess
import sys
from pathlib import Path

scripts = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.py"))}
del scripts["everything"], scripts["harness"], scripts["crowd_scenes"]
if unknown := set(sys.argv[1:]) - set(scripts):
    sys.exit(f"no benchmark {', '.join(unknown)}; choose from {', '.join(scripts)}")

failed = []
for name in sys.argv[1:] or scripts:
    print(f"\n===== {name} =====", flush=True)
    if subprocess.run([sys.executable, scripts[name]]).returncode:
        failed.append(name)
sys.exit(f"\nA target was missed, or a run failed, in: {', '.join(failed)}" if failed else 0)
