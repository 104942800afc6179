/* Lloyd's k-means from given centres, as a textbook gives it. */

#include <float.h>
#include <stdint.h>

/* Moves the k centres until no label changes, and returns the iterations that it took.
   `sums` has room for k centres, `counts` for k counts. */
int textbook_kmeans(const float *rows, int n, int d, float *centers, int k, int max_iterations,
                    int32_t *labels, float *sums, int32_t *counts) {
    for (int i = 0; i < n; i++) labels[i] = -1;

    int iterations = 0, changed = 1;
    while (changed && iterations < max_iterations) {
        iterations++;
        changed = 0;
        for (int j = 0; j < k * d; j++) sums[j] = 0.0f;
        for (int c = 0; c < k; c++) counts[c] = 0;

        for (int i = 0; i < n; i++) {
            const float *row = rows + i * d;
            float least = FLT_MAX;
            int nearest = 0;
            for (int c = 0; c < k; c++) {
                float squared = 0.0f;
                for (int j = 0; j < d; j++) {
                    float gap = row[j] - centers[c * d + j];
                    squared += gap * gap;
                }
                if (squared < least) {
                    least = squared;
                    nearest = c;
                }
            }
            if (labels[i] != nearest) changed = 1;
            labels[i] = nearest;
            counts[nearest]++;
            for (int j = 0; j < d; j++) sums[nearest * d + j] += row[j];
        }

        for (int c = 0; c < k; c++) {
            if (counts[c] == 0) continue;
            for (int j = 0; j < d; j++) centers[c * d + j] = sums[c * d + j] / (float)counts[c];
        }
    }
    return iterations;
}
