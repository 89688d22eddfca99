SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW employees AS FROM read_csv('input/employees.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  id: 'INTEGER', name: 'VARCHAR', department: 'VARCHAR', state: 'VARCHAR', hired: 'DATE', salary: 'DECIMAL(12,2)'});

COPY (
  SELECT DISTINCT name, department, state FROM employees
) TO 'output/result.csv' (HEADER false);
