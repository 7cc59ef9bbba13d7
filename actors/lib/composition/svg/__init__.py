"""An animation as one SVG that plays without script (`document`), and as a page with controls for that (`player`)."""
