// Translates Arrow's description of a Parquet column to Bloomline's.
#pragma once

#include <parquet/schema.h>

#include <bloomline/parquet_type.hpp>

inline bloomline::TimeUnit convert_time_unit(parquet::LogicalType::TimeUnit::unit unit) {
  using enum bloomline::TimeUnit;
  return unit == parquet::LogicalType::TimeUnit::MILLIS   ? milliseconds
         : unit == parquet::LogicalType::TimeUnit::MICROS ? microseconds
                                                          : nanoseconds;
}

inline bloomline::ParquetColumnType describe_column(const parquet::ColumnDescriptor& column) {
  using enum bloomline::ParquetLogicalType;
  using Annotation = parquet::LogicalType::Type;
  const parquet::LogicalType& annotation = *column.logical_type();
  bloomline::ParquetColumnType type = {
      .physical_type = static_cast<bloomline::ParquetPhysicalType>(column.physical_type()),
      .type_length = column.type_length()};
  switch (annotation.type()) {
    case Annotation::NONE:
    case Annotation::STRING:
    case Annotation::ENUM:
    case Annotation::JSON:
    case Annotation::BSON:
    case Annotation::UUID: break;
    case Annotation::INT:
      if (!dynamic_cast<const parquet::IntLogicalType&>(annotation).is_signed()) {
        type.logical_type = unsigned_integer;
      }
      break;
    case Annotation::DECIMAL:
      type.logical_type = decimal;
      type.scale = dynamic_cast<const parquet::DecimalLogicalType&>(annotation).scale();
      break;
    case Annotation::DATE: type.logical_type = date; break;
    case Annotation::TIME:
      type.logical_type = time;
      type.unit =
          convert_time_unit(dynamic_cast<const parquet::TimeLogicalType&>(annotation).time_unit());
      break;
    case Annotation::TIMESTAMP:
      type.logical_type = timestamp;
      type.unit = convert_time_unit(
          dynamic_cast<const parquet::TimestampLogicalType&>(annotation).time_unit());
      break;
    case Annotation::FLOAT16: type.logical_type = float16; break;
    default: type.logical_type = other; break;
  }
  return type;
}
