"""From an instruction's words to what each of its stages asks for."""
