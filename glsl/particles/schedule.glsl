// Which birth a slot of the draw shows. The slots hold the latest births, oldest first.

struct Birth {
    int row;     // its first, in the table
    vec4 first;  // what that row holds
    float age;   // negative if it is yet to come
};

Birth birth_in(int slot) {
    float period = schedule.x, count = schedule.y, slots = schedule.z, slices = schedule.w;
    float moment = mod(placement_clock(), period);
    float latest = table_row(int(clamp(moment / period * slices, 0.0, slices - 1.0))).x;
    float number = latest - (slots - 1.0 - float(slot));
    float laps = floor((number + 0.5) / count);
    Birth birth;
    birth.row = int(table_starts.z) + int(number - laps * count) * int(table_starts.w);
    birth.first = table_row(birth.row);
    birth.age = moment - birth.first.w - laps * period;
    return birth;
}

bool is_shown(float age, float death) {
    vec2 shown = ages_shown();
    return age >= shown.x && age <= shown.y && age < death;
}

// A point of one cell in a texture of so many columns and rows.
vec2 in_cell(float cell, vec2 grid, vec2 point) {
    float row = floor((cell + 0.5) / grid.x);
    return (vec2(cell - row * grid.x, row - grid.y * floor((row + 0.5) / grid.y)) + point) / grid;
}
