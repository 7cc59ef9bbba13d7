"""How closely a drawing matches the pixels that it was traced from."""
