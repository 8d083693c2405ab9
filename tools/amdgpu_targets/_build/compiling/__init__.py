"""The steps that compile a HIP source."""
