CREATE TABLE http_cache (key TEXT PRIMARY KEY, fetched_ms INTEGER NOT NULL, etag TEXT, body BLOB NOT NULL);
CREATE TABLE history_steps (
    id TEXT PRIMARY KEY, user TEXT NOT NULL, parent TEXT, label TEXT NOT NULL, changes INTEGER NOT NULL,
    used_ms INTEGER NOT NULL, bytes INTEGER NOT NULL, game TEXT NOT NULL, character TEXT NOT NULL,
    main_skill TEXT NOT NULL, dps REAL, ehp REAL, losses TEXT NOT NULL, xml BLOB NOT NULL);
CREATE INDEX history_steps_by_use ON history_steps (user, used_ms, bytes);
CREATE TABLE history_builds (
    id TEXT PRIMARY KEY, user TEXT NOT NULL, handle TEXT NOT NULL, origin TEXT NOT NULL, files TEXT NOT NULL,
    head TEXT NOT NULL REFERENCES history_steps ON DELETE CASCADE,
    changed_ms INTEGER NOT NULL, continued INTEGER NOT NULL);
CREATE INDEX history_builds_by_head ON history_builds (head);
CREATE TABLE history_runs (
    id TEXT PRIMARY KEY, user TEXT NOT NULL,
    build TEXT NOT NULL REFERENCES history_builds ON DELETE CASCADE,
    step TEXT NOT NULL REFERENCES history_steps ON DELETE CASCADE,
    made_ms INTEGER NOT NULL, bytes INTEGER NOT NULL, tool TEXT NOT NULL, arguments TEXT NOT NULL,
    applied INTEGER NOT NULL, answer TEXT NOT NULL, result BLOB NOT NULL);
CREATE INDEX history_runs_by_age ON history_runs (user, made_ms, bytes);
CREATE INDEX history_runs_by_build ON history_runs (build);
CREATE INDEX history_runs_by_step ON history_runs (step);
INSERT INTO history_steps VALUES
    ('s1', '', NULL, '', 0, 1, 500, 'poe2', 'level 1 Monk', 'Punch', 1.5, 2.5, '["A loss."]', x'789cb349d4b7030002b3010b'),
    ('s2', '', 's1', 'set_level', 1, 2, 500, 'poe2', 'level 2 Monk', 'Punch', 3, 4, '[]', x'789cb349d2b7030002b6010c');
INSERT INTO history_builds VALUES ('h1', '', 'b123456', 'XML', '[{"path":"Arc.xml","digest":"7"}]', 's2', 2, 0);
INSERT INTO history_runs VALUES
    ('r1', '', 'h1', 's1', 3, 500, 'fix_gaps', '', 0, 'Done.', x'789cab564acc2b2e4f2d52b25272c9cf4bd553aa05003b5c05ff');
PRAGMA user_version = 2;
