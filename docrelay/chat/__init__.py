"""The parts of a chat client: settings, streams, prices and pacing. `model_openai` puts them together."""
