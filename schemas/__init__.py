"""Envelopes, events, settings and limits: data and validation, no I/O."""
