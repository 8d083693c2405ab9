"""Writes `compile_commands.json`, from which editors learn how device sources are compiled."""
