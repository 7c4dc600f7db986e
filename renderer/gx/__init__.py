"""The client's tables as data, in the order and under the names of wowdev.wiki "Rendering". No GL."""
