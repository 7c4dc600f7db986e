"""Water and the other liquids: their looks, and the passes that reflect. A dry scene never imports them."""
