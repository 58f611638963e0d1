import numpy as np
import pytest
from parselmouth import praat
from voices import silence

SENTENCES = ["Good morning, ladies and gentlemen.", "Thank you very much for your attention."]


@pytest.fixture(scope="session")
def say():
    """Makes synthetic speech at 16 kHz with Praat's synthesizer. A second of silence lies around each sentence."""

    def samples_of(sentences=SENTENCES, language="English (America)"):
        synthesizer = praat.call("Create SpeechSynthesizer", language, "Male1")
        praat.call(synthesizer, "Speech output settings", 16_000, 0.0, 1.0, 1.0, 160, "IPA")
        parts = [silence(1)]
        for sentence in sentences:
            parts += [0.7 * praat.call(synthesizer, "To Sound", sentence, "no")[0].values[0], silence(1)]
        return np.concatenate(parts).astype(np.float32)

    return samples_of
