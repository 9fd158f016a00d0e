// The yardstick: the least that an Ink program with a full screen of coloured rows can be.
import {Box, render, Text, useApp, useInput} from 'ink';
import {useState} from 'react';

const {rows, columns} = process.stdout;

function List() {
  const [top, setTop] = useState(0);
  const {exit} = useApp();
  useInput(input => (input === 'Q' ? exit() : setTop(top + 1)));
  return (
    <Box flexDirection="column">
      {Array.from({length: rows - 1}, (_, row) => (
        <Text key={row} color={['red', 'green', 'cyan'][(top + row) % 3]} wrap="truncate">{`row ${top + row} `.padEnd(columns - 1, 'some text ')}</Text>
      ))}
    </Box>
  );
}

render(<List/>);
