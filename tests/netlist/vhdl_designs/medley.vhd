-- One use of each construct that GHDL's synthesis makes a gate of its own for.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity Medley is
  port (
    Clk, Rst, En : in std_logic;
    A : in std_logic_vector(0 to 5);
    B : in std_logic_vector(9 downto 4);
    Index : in integer range 0 to 3;
    Logic, Chosen, Sum, Difference, Negated, Magnitude, Least, Most : out std_logic_vector(5 downto 0);
    Lower, Higher, Quotient, Share, Rest, Remainder, Modulus : out std_logic_vector(5 downto 0);
    Left, Right, Signed_Right, Turned, Turned_Back, Stored, Fetched : out std_logic_vector(5 downto 0);
    Product, Signed_Product, Widened, Relations : out std_logic_vector(11 downto 0);
    Wide : out std_logic_vector(71 downto 0);
    Latched, Late, Busy, Never, Matched, Picked : out std_logic);
end entity;

architecture rtl of Medley is
  type table is array (0 to 3) of std_logic_vector(5 downto 0);
  type phase is (idle, working, done);
  constant ROM : table := ("000001", "110010", "011111", "101100");
  signal Memory : table := (others => "010101");
  signal State : phase;
  signal reg : std_logic_vector(1 to 6) := "001101";
  signal Held : std_logic := '1';
  signal ua, ub, divisor : unsigned(5 downto 0);
  signal sa, sb : signed(5 downto 0);

  function bit_of(condition : boolean) return std_logic is
  begin
    if condition then return '1'; end if;
    return '0';
  end function;
begin
  ua <= unsigned(A);
  ub <= unsigned(B);
  sa <= signed(A);
  sb <= signed(B);
  divisor <= ub(5 downto 2) & "10";

  Logic <= ((A nand B) xnor (A nor reg)) xor (not B or (A and reg));
  with A(0 to 1) select Chosen <= B when "01", ROM(Index) when "10", reg when others;
  Sum <= std_logic_vector(ua + ub + 3);
  Difference <= std_logic_vector(sa - sb + (-7));
  Negated <= std_logic_vector(-sa);
  Magnitude <= std_logic_vector(abs sa);
  Least <= std_logic_vector(minimum(ua, ub));
  Most <= std_logic_vector(maximum(ua, ub));
  Lower <= std_logic_vector(minimum(sa, sb));
  Higher <= std_logic_vector(maximum(sa, sb));
  Quotient <= std_logic_vector(sa / signed(divisor));
  Share <= std_logic_vector(ua / divisor);
  Rest <= std_logic_vector(ua mod divisor);
  Remainder <= std_logic_vector(sa rem signed(divisor));
  Modulus <= std_logic_vector(sa mod signed(divisor));
  Left <= std_logic_vector(shift_left(ua, to_integer(ub(2 downto 0))));
  Right <= std_logic_vector(shift_right(ua, Index));
  Signed_Right <= std_logic_vector(shift_right(sa, to_integer(ub(2 downto 0))));
  Turned <= std_logic_vector(rotate_left(ua, to_integer(ub(2 downto 0))));
  Turned_Back <= std_logic_vector(rotate_right(ua, Index) xor unsigned(resize(sa * sb, 6)));
  Product <= std_logic_vector(ua * ub);
  Signed_Product <= std_logic_vector(sa * sb);
  Widened <= std_logic_vector(resize(sa, 12)) xor std_logic_vector(resize(ub, 12));
  Relations <= bit_of(ua < ub) & bit_of(ua <= ub) & bit_of(ua > ub) & bit_of(ua >= ub) & bit_of(sa < sb)
    & bit_of(sa <= sb) & bit_of(sa > sb) & bit_of(sa >= sb) & bit_of(A(0 to 1) /= B(5 downto 4))
    & (and A(0 to 1)) & (or B(5 downto 4)) & (xor A);
  Wide <= x"0123456789abcdef5a" when En = '1' else (71 => A(0), others => '1');
  Never <= bit_of(A(0 to 1) = "1-");
  Matched <= bit_of(std_match(A(0 to 1), "1-"));
  Picked <= A(Index) xor Memory(Index)(to_integer(ub(1 downto 0))) xor bit_of(ub(0 downto 0) < Index);
  Busy <= bit_of(State = working);
  Stored <= reg;
  Late <= Held;

  process (Clk, Rst) is
  begin
    if Rst = '1' then
      State <= idle;
    elsif rising_edge(Clk) then
      case State is
        when idle => if En = '1' then State <= working; end if;
        when working => State <= done;
        when done => State <= idle;
      end case;
    end if;
  end process;

  process (Clk) is
    variable mixed : std_logic_vector(5 downto 0);
  begin
    if rising_edge(Clk) then
      mixed := A xor B;
      if En = '1' then
        Memory(Index) <= mixed;
      end if;
      reg(Index + 1) <= mixed(0);
    end if;
  end process;
  Fetched <= Memory(to_integer(ub(1 downto 0)));

  Held <= A(2) when falling_edge(Clk);
  Latched <= B(4) when Clk = '1';
end architecture;
