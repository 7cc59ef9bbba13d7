"""The log's only writer: a pure core of small machines, in a thin shell."""
