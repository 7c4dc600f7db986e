// The unit square, laid over the water's bounds.

in vec3 a_position;

uniform mat4 u_view;
uniform mat4 u_projection;
uniform vec4 u_bounds;
uniform vec2 u_plane;  // height; 1 seen from above, -1 from below

out vec3 v_world;

void main() {
    v_world = vec3(mix(u_bounds.xy, u_bounds.zw, a_position.xy), u_plane.x);
    gl_Position = vec4(v_world, 1.0) * u_view * u_projection;
}
