"""Water and the other liquids: their materials and reflections. A scene with no water imports none of it."""
