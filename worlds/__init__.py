"""Simulated worlds. Importing this registers them with Gymnasium."""

import gymnasium

from ..schemas.simulated.key import TASKS, setting_name

for _task, _settings in TASKS.items():
    for _setting in _settings:
        gymnasium.register(
            f"benchloom/{setting_name(_task, _setting)}-v0",
            entry_point=f"{__name__}.env:WorldEnv",
            kwargs={"task": _task, "setting": _setting},
        )
