"""The jobs that actors hand to the tracer pool, and the buffers that carry their pixels."""
