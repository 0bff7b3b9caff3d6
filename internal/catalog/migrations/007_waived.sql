-- Several merges may take time from one correction, so that time is now kept for each merge: as a JSON
-- object whose keys are the IDs of the speakers who were merged.
UPDATE decisions SET waived = CAST(json_object(CAST(waived_by AS TEXT), hex(waived)) AS BLOB) WHERE length(waived) > 0;

UPDATE lost_parts SET parts = CAST((
    SELECT json_group_array(json_set(part.value, '$.Waived', json(iif(json_array_length(part.value, '$.Waived') > 0,
        json_object(CAST(coalesce(waived_by, 0) AS TEXT), part.value -> 'Waived'), 'null'))))
    FROM json_each(CAST(parts AS TEXT)) AS part LEFT JOIN decisions ON decisions.id = part.value ->> 'Correction'
) AS BLOB);

ALTER TABLE decisions DROP COLUMN waived_by;
