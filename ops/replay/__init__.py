"""Looking back: the state at any position, stories, checks and reruns. It only reads."""
