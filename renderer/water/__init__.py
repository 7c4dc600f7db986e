"""The passes that draw a scene with water. A scene without it never imports them."""
