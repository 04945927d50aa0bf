-- The approval step, which is not Rowsmith's. It must carry the checksum across.
BEGIN;
INSERT OR REPLACE INTO asset
    SELECT serial, found_host, memory_gb, row_checksum FROM asset_load ORDER BY id;
DELETE FROM asset_load;
COMMIT;
