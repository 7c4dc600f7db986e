// What a bone's flags do to its pose, as in game/model/skeleton.py.

const int NO_TRANSLATION = 0x1, NO_SCALE = 0x2, NO_ROTATION = 0x4, SPHERICAL = 0x8, LOCK_X = 0x10, LOCK_Y = 0x20;

// In the model's space, the columns point at the camera, to the right and up.
mat3 facing_camera() {
    mat3 rows = transpose(mat3(view) * mat3(transform));
    return mat3(unit(rows[2]), unit(determinant(rows) < 0.0 ? -rows[0] : rows[0]), unit(rows[1]));
}

// A billboard's unit axes. A spherical one keeps its own `rotation`, and the others keep one of their `axes`.
mat3 billboard(int flags, mat3 axes, mat3 rotation) {
    mat3 facing = facing_camera();
    bool lock_x = (flags & LOCK_X) != 0, lock_y = (flags & LOCK_Y) != 0;
    vec3 kept = lock_x ? axes[0] : lock_y ? axes[1] : axes[2];
    vec3 front = facing[0] - kept * dot(kept, facing[0]);
    front = length(front) > 1e-6 ? unit(front) : lock_x ? axes[2] : axes[0];
    if ((flags & SPHERICAL) != 0) return facing * rotation;
    if (lock_x) return mat3(kept, cross(front, kept), front);
    return lock_y ? mat3(front, kept, cross(front, kept)) : mat3(front, cross(kept, front), kept);
}

// `flags` are either those of a billboard, or those that leave out a part of the parent's pose.
mat4 with_flags(mat4 pose, int flags, mat3 rotation, vec3 pivot) {
    mat3 axes = mat3(unit(pose[0].xyz), unit(pose[1].xyz), unit(pose[2].xyz));
    if (flags >= SPHERICAL) axes = billboard(flags, axes, rotation);
    if ((flags & NO_ROTATION) != 0) axes = mat3(1.0);
    if ((flags & NO_SCALE) == 0) {
        axes = mat3(axes[0] * length(pose[0].xyz), axes[1] * length(pose[1].xyz), axes[2] * length(pose[2].xyz));
    }
    mat4 changed = mat4(axes);
    if ((flags & NO_TRANSLATION) == 0) changed[3].xyz = (pose * vec4(pivot, 1.0)).xyz - axes * pivot;
    return changed;
}
