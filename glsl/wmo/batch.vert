// How a building's vertex is lit. The capitals and the constants come from renderer/building/materials.py.

#include "instances/rows.glsl"
#include "wmo/vertex.glsl"

out vec3 room_color;      // what the second of a transition batch's two passes has in place of color0
out float outdoor_share;  // of the later clients' light; 0 where there are no highlights
#if WMO_FADING
flat out float opacity;
#endif

vec3 wrath_light(int mode, Vertex v) {
    if (mode == ROOM) return room_ambient[0].rgb;
    if (mode == OUTDOOR) return min(lighting(v), 1.0);
    vec3 between = LIT == 1 ? (light_ambient(0) + light_diffuse(0)) / 2.0 : vec3(1.0);
    float facing = max(dot(v.normal, light_direction(0)), 0.0);
    return min(between + 16.0 / 255.0 + between * facing, 1.0);
}

// The colours were halved when they were loaded, so that baked light can be twice as bright as the texture.
vec3 wrath_color(int mode, Vertex v) {
    vec3 baked = vertex_color.rgb;
    if (mode == UNLIT) return 2.0 * baked;
    vec3 light = wrath_light(mode, v);
    vec3 lit = is_unified > 0.0 ? light * (127.0 / 255.0) + baked : light * baked;
    return 2.0 * min(lit + night * night_glow / 2.0, 1.0);
}

// Later clients brighten even the ambient light on the side that faces the light.
vec3 wrapped(vec3 ambient, float facing) { return ambient * mix(0.7, 1.1, 0.5 + 0.5 * facing); }

vec3 modern_color(Vertex v) {
    vec3 baked = 2.0 * vertex_color.rgb, world_normal = v.normal * mat3(view);
    vec3 pole = world_normal.z > 0.0 ? room_ambient[0].rgb : room_ambient[2].rgb;
    vec3 ambient = mix(mix(room_ambient[1].rgb, pole, abs(world_normal.z)), group_ambient.rgb, group_ambient.a);
    vec3 room = wrapped(ambient + baked, max(dot(world_normal, -INDOOR_LIGHT_DIRECTION), 0.0));
    float facing = max(dot(v.normal, light_direction(0)), 0.0);
    vec3 outdoor = wrapped(light_ambient(0) + baked, facing) + lighting(v) - light_ambient(0);
    return mix(room, outdoor, vertex_color.a) + night * night_glow;
}

void begin_vertex() {
    nudge = draw_data(PLACE_ROW).xyz;
    tc0 += cycle_phase(scroll.xy);
    tc1 += cycle_phase(scroll.zw);
}

void end_vertex(Vertex v) {
    WMO_VERTEX_SHADER(v);
    int mode = int(light_mode);
#if WMO_MODERN
    outdoor_share = mode == UNLIT ? 0.0 : vertex_color.a;
    color0 = vec4(mode == UNLIT ? vec3(1.0) : modern_color(v), 1.0);
    room_color = vec3(0.0);
#else
    outdoor_share = 0.0;
    color0 = vec4(wrath_color(mode, v), vertex_color.a);
    room_color = wrath_color(is_unified > 0.0 ? ROOM : UNLIT, v);
#endif
    vec4 tint = draw_data(COLOR_ROW);
#if WMO_FADING
    opacity = tint.a, tint.a = 1.0;
#endif
    color0 *= material_color * tint;
    room_color *= material_color.rgb * tint.rgb;
}
