CREATE OR REPLACE TEMPORARY VIEW employees (
  id INT, name STRING, department STRING, state STRING, hired DATE, salary DECIMAL(12,2))
USING csv OPTIONS (path '$input/employees.csv', header true, escape '"');

SELECT * FROM employees ORDER BY name NULLS LAST, hired DESC NULLS LAST, id
