/* Finds the three ways that a machine has been lying, from its accelerometer. */
#include "board.h"
#include "states.h"

static float readings[SKERRY_MOST_READINGS][SKERRY_COLUMNS];
static SkerryBuffer buffer;
static SkerryStates states;

void skerry_panicked(void) { board_exit(0); }

static SkerryStatus find_states(size_t count) { return skerry_find_states(readings[0], count, &buffer, &states); }

int main(void) {
    /* Stands in for the sensor: gravity along each axis in turn, and a little shaking. */
    for (size_t time = 0; time < SKERRY_MOST_READINGS; time++) {
        for (size_t axis = 0; axis < SKERRY_COLUMNS; axis++) {
            readings[time][axis] = (axis == time % 3 ? 9.8f : 0.0f) + 0.01f * (float)((time * 7 + axis) % 11);
        }
    }

    CHECK(find_states(SKERRY_MOST_READINGS) == SKERRY_STATUS_OK);
    for (size_t time = 0; time < SKERRY_MOST_READINGS; time++) {
        float gravity = states.centers[states.labels[time]][time % 3];
        CHECK(9.8f < gravity && gravity < 9.9f);
    }
    board_print("found the three states\n");

    CHECK(find_states(0) == SKERRY_STATUS_TOO_FEW_READINGS);
    CHECK(find_states(2) == SKERRY_STATUS_TOO_FEW_READINGS);
    CHECK(find_states(SKERRY_MOST_READINGS + 1) == SKERRY_STATUS_TOO_MANY_READINGS);
    CHECK(skerry_find_states(NULL, 9, &buffer, &states) == SKERRY_STATUS_NULL_POINTER);
    readings[5][1] = __builtin_nanf("");
    CHECK(find_states(100) == SKERRY_STATUS_BAD_VALUE);
    board_print("bad input gives a status\n");
    return 0;
}
