out vec4 v_coord$n;

void place_stage$n(Vertex v) {
    vec4 window = material(WINDOW + $n);
    vec4 coord = $coord;
#if $matrix
    int row = MATRIX + 4 * $n;
    coord = coord * mat4(material(row), material(row + 1), material(row + 2), material(row + 3));
#endif
#if $window
    // The part of the GL texture that holds the picture: upside down after a device drew it, or a page's corner.
    coord.xy *= window.xy;
    coord.y += window.z * coord.w;
#endif
    v_coord$n = coord;
}
