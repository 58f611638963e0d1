"""The transformers pipeline on one sound and one core. `peer` runs this with a Python that has torch.

It decodes greedily, as we do; its own default of five beams is slower. Loading is not timed.
"""

import json
import sys
import time

import soundfile
import torch
from transformers import pipeline

sound, model = sys.argv[1:]
torch.set_num_threads(1)
samples, _ = soundfile.read(sound, dtype="float32")
recogniser = pipeline("automatic-speech-recognition", model=model, device="cpu")
runs = {}
for name, timestamps in (("with word times", "word"), ("without word times", True)):
    started = time.process_time()
    result = recogniser(samples, return_timestamps=timestamps, generate_kwargs={"num_beams": 1})
    runs[name] = (time.process_time() - started, result["text"])
print(json.dumps(runs))
