"""A stored reel as the file of each format. The exporter writes these, and the decoder weighs them for `fit`."""
