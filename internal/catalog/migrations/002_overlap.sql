-- Where two people talk at once, a decision says whose speech it means.

ALTER TABLE decisions ADD COLUMN voice  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE decisions ADD COLUMN own    BLOB NOT NULL DEFAULT x'';
ALTER TABLE decisions ADD COLUMN others BLOB NOT NULL DEFAULT x'';
