"""What each shape looks like. A shape is a function of its width, height and style; `catalog` names them."""
