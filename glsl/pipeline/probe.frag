// A probe draws one pixel many times with the real shader, and has it write one of its values each time.

#if PROBE
uniform ivec3 u_probe;  // the value that is wanted, or -1 for none; the first and the last primitive to draw
in vec3 v_light;
#define KEEP_PROBED_PRIMITIVES if (gl_PrimitiveID < u_probe.y || gl_PrimitiveID > u_probe.z) discard;
#define REPORT(number, value) if (u_probe.x == (number)) { o_color = (value); return; }
#else
#define KEEP_PROBED_PRIMITIVES
#define REPORT(number, value)
#endif
