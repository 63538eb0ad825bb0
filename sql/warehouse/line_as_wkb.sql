-- An expression for the WKB of a line, from the lists of its longitudes and latitudes. It is the header of a line
-- string, the number of points, and then each coordinate, all with their lowest byte first.
-- DuckDB writes a number's highest byte first. Swapping the two digits of each byte, and then reading all sixteen
-- digits backward, turns the bytes round. DuckDB 1.0 can evaluate all of this.
unhex(
    '0102000000'
    || printf('%02X%02X%02X00', len({lons}) % 256, (len({lons}) >> 8) % 256, len({lons}) >> 16)
    || array_to_string(
        [
            reverse(hex((
                ((bits & '0x0F0F0F0F0F0F0F0F'::UBIGINT) << 4) | ((bits >> 4) & '0x0F0F0F0F0F0F0F0F'::UBIGINT)
            )::BIT::BLOB))
            FOR bits IN flatten([[point_lon, {lats}[point]] FOR point_lon, point IN {lons}])::BIT[]::UBIGINT[]
        ],
        ''
    )
)
