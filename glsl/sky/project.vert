// The sky is centred on the camera, and no plane cuts it: not the near, the far or the clip plane.

// From a place in eye space. An orthographic camera would see one point of the sky, so it is given a lens.
vec4 sky_to_clip(vec3 eye) {
#if CLIPPED
    gl_ClipDistance[0] = 1.0;
#endif
    vec2 zoom = vec2(projection[0][0], projection[1][1]);
    if (projection[2][3] == 0.0) zoom *= 2.0 / zoom.y;
    return vec4(eye.xy * zoom, 0.0, -eye.z);
}
