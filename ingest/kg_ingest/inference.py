"""How the local models are run."""

from __future__ import annotations

import os
from typing import Any


def open_session(model: str | bytes) -> Any:
    # The runtime keeps a device id and reports usage unless told not to: by this variable, and on Windows by the call.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
