// Computes the vectors of lookups, and their gradient.
//
// The terms of every sum come in a fixed order. So neither the batch, the instruction set nor the
// number of threads changes a bit of a vector, and threads change no bit of a gradient.
#pragma once

#include "runebook/base/parallel.hpp"
#include "runebook/embedding/distinct_keys.hpp"
#include "runebook/embedding/slice_kernels.hpp"

namespace runebook::detail {

/// One thread's share of a call. `Cell` is const if it reads the table, and not if it adds to it.
template <class Cell>
class SliceWorker {
 public:
  using Scalar = std::remove_const_t<Cell>;

  SliceWorker(const Lookups& lookups, SliceTable<Cell> table)
      : lookups_(lookups),
        table_(table),
        width_(lookups.slices * table.width),
        planes_(lookups.planes()) {}

  /// Writes the vectors of the positions from `first` to `end` to those rows of `out`.
  void gather(std::size_t first, std::size_t end, Scalar* out) {
    if (lookups_.keys != nullptr) first = gather_by_keys(first, end, out);
    for_each_plane(first, end, [&](std::size_t at, std::size_t count) {
      gather_planes(lookups_, planes_.data(), count, table_, out + at * width_);
    });
  }

  /// Adds them to the rows of `out` that `pooling` names. The neighbouring positions of a row are
  /// summed as doubles, since a text can have more terms than a float can count.
  void pool(const Pooling& pooling, std::size_t first, std::size_t end, Scalar* out) {
    const auto vectors = aligned_cells<Scalar>(plane_ids, width_);
    std::vector<double> sums(width_);
    for_each_plane(first, end, [&](std::size_t at, std::size_t count) {
      gather_planes(lookups_, planes_.data(), count, table_, vectors.get());
      for (std::size_t t = at, next = at; t < at + count; t = next) {
        const std::int32_t row = pooling.rows[t];
        while (next < at + count && pooling.rows[next] == row) ++next;
        if (row < 0) continue;
        const bool goes_on = next != end && pooling.rows[next] == row;
        pool_vectors(vectors.get() + (t - at) * width_, next - t, sums, pooling.scales[row],
                     goes_on ? nullptr : out + row * width_);
      }
    });
  }

  /// Adds some slices of each position's gradient to the table.
  void scatter(const Scalar* gradient, SliceRange own) {
    const std::size_t first = lookups_.keys != nullptr ? scatter_by_keys(gradient, own) : 0;
    for_each_plane(first, lookups_.positions, [&](std::size_t at, std::size_t count) {
      scatter_planes(lookups_, planes_.data(), count, gradient + at * width_, own, table_);
    });
  }

  /// Does the same, given the gradient of the pooled rows.
  void unpool(const Pooling& pooling, const Scalar* gradient, SliceRange own) {
    const auto vectors = aligned_cells<Scalar>(plane_ids, width_);
    for_each_plane(0, lookups_.positions, [&](std::size_t at, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) {
        Scalar* const vector = vectors.get() + i * width_;
        const std::int32_t row = pooling.rows[at + i];
        if (i != 0 && row == pooling.rows[at + i - 1]) {
          std::copy_n(vector - width_, width_, vector);
        } else if (row < 0) {
          std::fill_n(vector, width_, Scalar{0});
        } else {
          const auto scale = static_cast<Scalar>(pooling.scales[row]);
          for (std::size_t c = 0; c < width_; ++c) vector[c] = gradient[row * width_ + c] * scale;
        }
      }
      scatter_planes(lookups_, planes_.data(), count, vectors.get(), own, table_);
    });
  }

 private:
  /// Calls `use(first, count)` for each plane of positions, once `planes_` has their lookups.
  template <class Use>
  void for_each_plane(std::size_t first, std::size_t end, const Use& use) {
    for (; first < end; first += plane_ids, check_interrupt()) {
      const std::size_t count = std::min(plane_ids, end - first);
      lookups_.write(first, count, planes_.data());
      use(first, count);
    }
  }

  /// Does the same for the numbers of distinct keys, from `first` on.
  template <class Use>
  void for_each_plane(const DistinctKeys& keys, std::size_t first, const Use& use) {
    for (; first < keys.size(); first += plane_ids) {
      lookups_.keys->write(keys.keys_from(first), planes_.data());
      use(first, std::min(plane_ids, keys.size() - first));
    }
  }

  /// These two return the first position that they left.
  std::size_t gather_by_keys(std::size_t first, std::size_t end, Scalar* out) {
    const auto keys = std::make_unique<DistinctKeys>();
    const auto memory = aligned_cells<Scalar>(std::min(end - first, DistinctKeys::most), width_);
    Scalar* const vectors = memory.get();
    const auto use = [&, width = width_](std::size_t at, auto numbers, std::size_t first_new) {
      for_each_plane(*keys, first_new, [&](std::size_t number, std::size_t count) {
        gather_planes(lookups_, planes_.data(), count, table_, vectors + number * width);
      });
      move_vectors<false, Scalar>(
          numbers.size(), width, [=](std::size_t i) { return vectors + numbers[i] * width; },
          [=](std::size_t i) { return out + (at + i) * width; });
    };
    return keys->visit(*lookups_.keys, first, end, use, [] {});
  }

  std::size_t scatter_by_keys(const Scalar* gradient, SliceRange own) {
    const auto keys = std::make_unique<DistinctKeys>();
    const auto memory =
        aligned_cells<Scalar>(std::min(lookups_.positions, DistinctKeys::most), width_);
    Scalar* const sums = memory.get();
    const std::size_t cell = own.first * table_.width;
    const auto use = [&, width = width_](std::size_t at, auto numbers, std::size_t first_new) {
      std::fill(sums + first_new * width, sums + keys->size() * width, Scalar{0});
      move_vectors<true, Scalar>(
          numbers.size(), own.end * table_.width - cell,
          [=](std::size_t i) { return gradient + (at + i) * width + cell; },
          [=](std::size_t i) { return sums + numbers[i] * width + cell; });
    };
    return keys->visit(*lookups_.keys, 0, lookups_.positions, use, [&] {
      for_each_plane(*keys, 0, [&](std::size_t number, std::size_t count) {
        scatter_planes(lookups_, planes_.data(), count, sums + number * width_, own, table_);
      });
    });
  }

  const Lookups& lookups_;
  SliceTable<Cell> table_;
  std::size_t width_;  ///< The length of a vector.
  std::vector<Plane> planes_;
};

/// Returns the number of threads that the lookups are worth.
inline std::size_t lookup_pieces(const Lookups& lookups, std::size_t slice_width,
                                 unsigned threads) {
  return piece_count(threads, lookups.positions,
                     (std::size_t{1} << 20) / (lookups.slices * slice_width) + 1);
}

/// Writes the vector of each position to `out`, or the pooled rows if `pooling` is not null.
template <std::floating_point Scalar>
void gather_slices(const Lookups& lookups, const Pooling* pooling, SliceTable<const Scalar> table,
                   Scalar* out, unsigned threads) {
  const std::size_t pieces = lookup_pieces(lookups, table.width, threads);
  const auto cut = [&](std::size_t i) {
    const std::size_t even = i == pieces ? lookups.positions : lookups.positions / pieces * i;
    return pooling ? *std::lower_bound(pooling->cuts.begin(), pooling->cuts.end(), even) : even;
  };
  if (pooling != nullptr)
    std::fill_n(out, pooling->scales.size() * lookups.slices * table.width, Scalar{0});
  for_each_piece(pieces, [&](std::size_t piece) {
    SliceWorker worker(lookups, table);
    pooling != nullptr ? worker.pool(*pooling, cut(piece), cut(piece + 1), out)
                       : worker.gather(cut(piece), cut(piece + 1), out);
  });
}

/// Writes the gradient of the table, given that of the result of `gather_slices`. Each thread takes
/// some slices of all positions, so no two add to the same row.
template <std::floating_point Scalar>
void scatter_slices(const Lookups& lookups, const Pooling* pooling, const Scalar* out_gradient,
                    SliceTable<Scalar> gradient, unsigned threads) {
  const std::size_t pieces =
      std::min(lookups.slices, lookup_pieces(lookups, gradient.width, threads));
  std::fill_n(gradient.data, gradient.rows * gradient.width, Scalar{0});
  for_each_piece(pieces, [&](std::size_t piece) {
    const SliceRange own{lookups.slices * piece / pieces, lookups.slices * (piece + 1) / pieces};
    SliceWorker worker(lookups, gradient);
    pooling != nullptr ? worker.unpool(*pooling, out_gradient, own)
                       : worker.scatter(out_gradient, own);
  });
}

}  // namespace runebook::detail
