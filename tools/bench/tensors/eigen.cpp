// The benchmark's work in Eigen, on OpenMP's threads, and the plain copy that fused chains are measured against.
#include <Eigen/Dense>
#include <Eigen/Sparse>
#include <cstring>
#include <omp.h>

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Rows = Eigen::Map<Matrix>;
using Row = Eigen::Map<Eigen::Array<float, 1, Eigen::Dynamic>>;
using Column = Eigen::Map<Eigen::VectorXf>;
using Sparse = Eigen::Map<Eigen::SparseMatrix<float, Eigen::RowMajor>>;

// Eigen threads only its products, so the rest is given a part for each thread.
template <class Work> static void in_parts(long count, Work work) {
#pragma omp parallel
  {
    long first = count * omp_get_thread_num() / omp_get_num_threads();
    work(first, count * (omp_get_thread_num() + 1) / omp_get_num_threads() - first);
  }
}

extern "C" {
void copy(char *out, const char *x, long bytes) {
  in_parts(bytes, [&](long first, long count) { std::memcpy(out + first, x + first, count); });
}

void sum_rows(float *out, float *x, float *ones, int *columns, int *offsets, long rows, long width) {
  Sparse members(rows, offsets[rows], offsets[rows], offsets, columns, ones);
  if (width == 1) Column(out, rows).noalias() = members * Column(x, offsets[rows]);
  else Rows(out, rows, width).noalias() = members * Rows(x, offsets[rows], width);
}

void sparse_layer(float *out, float *x, float *weights, int *columns, int *offsets, float *bias, long batch,
                  long inputs, long outputs) {
  Sparse matrix(outputs, inputs, offsets[outputs], offsets, columns, weights);
  in_parts(batch, [&](long first, long count) {
    Rows sums(out + first * outputs, count, outputs);
    sums.noalias() = Rows(x + first * inputs, count, inputs) * matrix.transpose();
    sums = (sums.array().rowwise() + Row(bias, outputs)).max(0.0f);
  });
}

void gather(float *out, float *x, int *ids, long rows, long width, long picks) {
  in_parts(picks, [&](long first, long count) {
    Eigen::Map<Eigen::VectorXi> own(ids + first, count);
    if (width == 1) Column(out + first, count) = Column(x, rows)(own);
    else Rows(out + first * width, count, width) = Rows(x, rows, width)(own, Eigen::all);
  });
}

void dense(float *out, float *x, float *w, long batch, long inputs, long outputs) {
  Rows(out, batch, outputs).noalias() = Rows(x, batch, inputs) * Rows(w, inputs, outputs);
}

void chain(float *out, float *x, float *scale, long rows, long width) {
  in_parts(rows, [&](long first, long count) {
    Rows own(x + first * width, count, width);
    Rows(out + first * width, count, width) =
        ((own.array() * 1.5f + 0.25f).max(0.0f) * own.array()).rowwise() + Row(scale, width);
  });
}

void quantize(float *out, float *x, float *scales, float *zeros, long rows, long width) {
  in_parts(rows, [&](long first, long count) {
    Rows own(x + first * width, count, width);
    Row scale(scales, width), zero(zeros, width);
    Rows(out + first * width, count, width) =
        (((own.array().rowwise() / scale).rint().rowwise() + zero).max(0.0f).min(255.0f).rowwise() - zero).rowwise() *
        scale;
  });
}
}
