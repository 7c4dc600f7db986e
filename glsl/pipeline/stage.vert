out vec4 v_coord$n;

void make_coord$n(Vertex v) {
    coord$n = $coord;
#if $matrix
    coord$n = stage_matrix($n) * coord$n;
#endif
}

void pass_coord$n() {
    v_coord$n = coord$n;
#if $window
    // The picture may be upside down, after a device drew it, or fill only a corner of an array's layer.
    v_coord$n.xy *= coord_scale($n);
    v_coord$n.y += coord_shift($n) * v_coord$n.w;
#endif
}
