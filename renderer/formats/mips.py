"""Making the smaller mip levels of a picture, and resizing it, without harm to its transparent edges.

Alpha has two uses in the game. Where it is transparency, the colour under it must not seep into what shows.
Where it is a mask, as for shine, the colour under it is part of the painting. A picture's alpha is taken for
transparency if it is only on or off, or if what it hides is nearly all one colour.
"""

import numpy as np
from PIL import Image

BLEED_TEXELS = 3  # as far as a DXT block reaches from one of its texels
BLANK_SHARE, BLANK_TOLERANCE = 0.9, 4  # so much of the hidden area lies this near to one colour
HIDDEN_WEIGHT = 1e-4  # beside an alpha of 1 to 255; it decides only where everything is hidden
SAMPLE_TEXELS = 1024


def is_cut_out(pixels: np.ndarray) -> bool:
    """Whether alpha is only on or off, and somewhere off."""
    alpha = pixels[..., 3].copy()
    return bool(alpha.min() == 0 and (alpha + np.uint8(1)).max() <= 1)  # 255 wraps round to 0


def hides_only_blank(pixels: np.ndarray) -> bool:
    """Whether some texels are fully transparent, and nearly all of those have one colour."""
    hidden = np.flatnonzero(pixels[..., 3] == 0)
    if not len(hidden):
        return False
    chosen = np.random.default_rng(0).choice(hidden, SAMPLE_TEXELS)  # even steps could follow a pattern
    colours = pixels.reshape(-1, 4)[chosen, :3]
    near = np.abs(colours - np.median(colours, axis=0)).max(axis=1) <= BLANK_TOLERANCE
    return bool(near.mean() >= BLANK_SHARE)


def smaller_levels(pixels: np.ndarray) -> list[np.ndarray]:
    """Every level below a (height, width, 4) uint8 picture whose sides are powers of two.

    In each level of a cut-out, the same share of the texels shows as in the picture.
    """
    cut_out = is_cut_out(pixels)
    if not (cut_out or hides_only_blank(pixels)):
        # Pillow rounds halves up. Making every other level from the one two above keeps that drift small.
        images = [_as_image(pixels)]
        while max(images[-1].size) > 1:
            images.append(images[-1].reduce(2) if len(images) % 2 else images[-2].reduce(4))
        return [np.asarray(image) for image in images[1:]]
    sums, levels = _weighted(pixels), []
    coverage = np.count_nonzero(pixels[..., 3]) / sums[0].size
    while max(sums.shape[1:]) > 1:
        if sums.shape[1] > 1:
            sums = sums[:, ::2] + sums[:, 1::2]
        if sums.shape[2] > 1:
            sums = sums[..., ::2] + sums[..., 1::2]
        levels.append(_unweighted(sums, sums[3].size * 4 / pixels.size, coverage if cut_out else None))
    return levels


def resized(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The picture at another size. A cut-out stays one."""
    cut_out = is_cut_out(pixels)
    if not (cut_out or hides_only_blank(pixels)):
        return np.asarray(_as_image(pixels).resize(size, Image.Resampling.LANCZOS))
    # This filter has no negative lobes, which would make the weights meaningless.
    planes = [Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR) for plane in _weighted(pixels)]
    coverage = np.count_nonzero(pixels[..., 3]) * 4 / pixels.size
    return _unweighted(np.array(planes), 1, coverage if cut_out else None)


def bled(pixels: np.ndarray) -> np.ndarray:
    """The picture with its colours spread a little way under zero alpha, where filtering picks them up."""
    pixels = pixels.copy()
    words = pixels.view("<u4").ravel()
    known = words > 0xFFFFFF
    # The rows are taken as one line, so a colour also spreads from one side of the picture to the other.
    for step in (1, -1, pixels.shape[1], -pixels.shape[1]) * BLEED_TEXELS:
        first, second = known[: -abs(step)], known[abs(step) :]
        reached = np.flatnonzero(first > second) + step if step > 0 else np.flatnonzero(second > first)
        words[reached], known[reached] = words[reached - step] & 0xFFFFFF, True
    return pixels


def _weighted(pixels: np.ndarray) -> np.ndarray:
    """Planes of red, green and blue times alpha, and of alpha."""
    planes = np.moveaxis(pixels, -1, 0).astype(np.float32, order="C")
    planes[3] += np.float32(HIDDEN_WEIGHT)
    planes[:3] *= planes[3]
    return planes


def _unweighted(sums: np.ndarray, scale: float, coverage: float | None) -> np.ndarray:
    pixels = np.empty((*sums.shape[1:], 4), np.uint8)
    for channel in range(3):
        pixels[..., channel] = sums[channel] / sums[3] + np.float32(0.5)
    alpha = sums[3] * np.float32(scale)
    pixels[..., 3] = (
        alpha + np.float32(0.5) if coverage is None else _strongest(alpha, coverage) * np.uint8(255)
    )
    return pixels


def _strongest(alpha: np.ndarray, share: float) -> np.ndarray:
    """Which texels are among this share that has the most alpha."""
    count = round(share * alpha.size)
    if not count:
        return np.zeros(alpha.shape, bool)
    threshold = np.sort(alpha, axis=None)[-count]
    chosen, tied = alpha > threshold, np.flatnonzero(alpha == threshold)
    # A fine pattern, such as a net, is the same everywhere. Its texels are then taken from all over it.
    wanted = count - np.count_nonzero(chosen)
    chosen.ravel()[np.random.default_rng(0).choice(tied, wanted, replace=False, shuffle=False)] = True
    return np.asarray(chosen)


def _as_image(pixels: np.ndarray) -> Image.Image:
    """Pillow would weigh RGBA by its alpha. CMYK is four channels that are each taken on their own."""
    return Image.frombuffer("CMYK", pixels.shape[1::-1], np.ascontiguousarray(pixels), "raw", "CMYK", 0, 1)
