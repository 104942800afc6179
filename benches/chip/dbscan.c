/* DBSCAN of points in space, as a textbook gives it: each point is compared with every other, once. */

#include <stdint.h>

enum { D = 3 };
enum { UNSEEN = -2, NOISE = -1 };

/* Lists the points within eps of point p, itself included, and returns their number. */
static int textbook_neighbors(const float *points, int n, int p, float eps, uint16_t *neighbors) {
    int count = 0;
    for (int q = 0; q < n; q++) {
        float squared = 0.0f;
        for (int j = 0; j < D; j++) {
            float gap = points[p * D + j] - points[q * D + j];
            squared += gap * gap;
        }
        if (squared <= eps * eps) neighbors[count++] = (uint16_t)q;
    }
    return count;
}

/* Labels the n points, and returns the number of clusters. `queue` and `neighbors` have room for n points. */
int textbook_dbscan(const float *points, int n, float eps, int min_samples, int16_t *labels,
                    uint16_t *queue, uint16_t *neighbors) {
    for (int p = 0; p < n; p++) labels[p] = UNSEEN;

    int clusters = 0;
    for (int p = 0; p < n; p++) {
        if (labels[p] != UNSEEN) continue;
        labels[p] = NOISE;
        int head = 0, tail = 0;
        queue[tail++] = (uint16_t)p;
        while (head < tail) {
            int count = textbook_neighbors(points, n, queue[head++], eps, neighbors);
            if (count < min_samples) continue;
            for (int i = 0; i < count; i++) {
                int q = neighbors[i];
                if (labels[q] == UNSEEN) queue[tail++] = (uint16_t)q;
                if (labels[q] < 0) labels[q] = (int16_t)clusters;
            }
        }
        if (labels[p] != NOISE) clusters++;
    }
    return clusters;
}
