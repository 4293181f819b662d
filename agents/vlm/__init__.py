"""Any vision-language model behind an OpenAI-compatible chat API, as a zero-shot policy."""
