// The device's settings, which every draw of a frame shares.

uniform mat4 view;        // from world space to eye space
uniform mat4 projection;  // from eye space to clip space
uniform vec3 camera_position;
uniform vec4 viewport;    // x, y, width and height, in the pixels that gl_FragCoord counts
uniform float time;       // in seconds
uniform float alpha_key;  // the client's reference for AlphaKey, from 0 to 1

uniform vec4 u_time_digits;  // the time in base 256, lowest digit first. If this is not set, `time` is used.

// fract(rate * time), which stays smooth when the time is too large for a float to tell frames apart.
// Multiplying by a power of two is exact, so each digit's whole cycles can be dropped without any error.
float cycle_phase(float rate) {
    float seconds = u_time_digits == vec4(0.0) ? time : u_time_digits.x;
    return fract(rate * seconds + dot(fract(rate * vec3(256.0, 65536.0, 16777216.0)), u_time_digits.yzw));
}

vec2 cycle_phase(vec2 rates) { return vec2(cycle_phase(rates.x), cycle_phase(rates.y)); }

// Each light's direction, ambient, diffuse, specular and attenuation. A light that is not there is black.
uniform vec4 u_lights[5 * MAX_LIGHTS];

// In eye space: the unit vector towards a directional light, or where a point light is.
vec3 light_direction(int n)   { return u_lights[5 * n].xyz; }
vec3 light_ambient(int n)     { return u_lights[5 * n + 1].rgb; }
vec3 light_diffuse(int n)     { return u_lights[5 * n + 2].rgb; }
vec3 light_specular(int n)    { return u_lights[5 * n + 3].rgb; }
vec3 light_attenuation(int n) { return u_lights[5 * n + 4].xyz; }

uniform vec3 fog_color;
uniform float u_fog_end;    // the depth from which there is only fog
uniform float u_fog_slope;  // 1 / (end - start)
uniform float u_fog_rate;

float fog_visibility(float depth) {
#if FOG
    float visibility = clamp((u_fog_end - depth) * u_fog_slope, 0.0, 1.0);
#else
    float visibility = 1.0;
#endif
#if FOG_RATE
    visibility = pow(visibility, u_fog_rate);
#endif
    return visibility;
}

// Zero stays zero, where normalize would give NaN.
vec3 unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}
