"""On a host's PYTHONPATH, this shortens the silence that counts as wedged, so that tests need not sit it out."""

from inkreel.schemas import limits

limits.SILENCE_S = 3.0
